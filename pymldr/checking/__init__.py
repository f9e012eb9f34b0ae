"""Where the tags are wrong (`review`), and where a model is (`report`)."""
