"""Roles, tokens and the audit trail."""
