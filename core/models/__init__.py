"""Networks and chat models. Importing a module here never imports torch; using it does."""
