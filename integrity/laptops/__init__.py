"""Laptops that opt in tell the team site of their health, their use, and what they have not pushed."""
