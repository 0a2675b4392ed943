"""The pages that map the code and its memory."""
