"""What the editor is offered, how sure it is, and which texts come first."""
