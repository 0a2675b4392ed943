"""The lie of the land: the code's communities and central symbols, and the domains that they suggest."""
