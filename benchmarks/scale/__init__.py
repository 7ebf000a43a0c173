"""Every page, endpoint, job and command, with 500 documents and with 50,000."""
