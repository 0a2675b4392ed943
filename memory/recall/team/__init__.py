"""What only the team site knows.

The site gathers `News` without knowing what a checkout has, so that it can be asked while the checkout makes
its own answer. The checkout then keeps what is new to it, in `section`.
"""
