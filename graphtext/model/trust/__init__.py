"""How far to trust a model's labels, why it gave them, and what would improve them."""
