"""The rules of the product. Pages, the API, commands and workers all call these."""
