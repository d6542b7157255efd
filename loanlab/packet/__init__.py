"""The papers that a study needs before it starts: for the ethics board and for a registry."""
