"""What a project's code offers to its users, in one model for every language."""
