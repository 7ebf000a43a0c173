"""The server beside doccano's and Label Studio's."""
