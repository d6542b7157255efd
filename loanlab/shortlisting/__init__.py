"""The shortlisting experiment: its tasks and its questions."""
