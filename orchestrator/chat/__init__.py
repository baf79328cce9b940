"""What a message means: selections, commands, questions and look-ups."""
