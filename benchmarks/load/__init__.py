"""A room full of annotators, at work while the site imports and retrains."""
