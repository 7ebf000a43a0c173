"""The team's pages with 500 documents and with 50,000."""
