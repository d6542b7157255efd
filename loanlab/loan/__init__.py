"""The loan game: its rules, its lenders, its mechanics and its questions."""
