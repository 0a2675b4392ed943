"""Accounts, roles, tokens and the audit trail."""

from memory.admin import accounts, audit, grants, tokens

__all__ = ["accounts", "audit", "grants", "tokens"]
