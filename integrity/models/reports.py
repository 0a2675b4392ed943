"""What laptops that opted in have told a team site."""
