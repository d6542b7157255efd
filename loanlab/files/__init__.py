"""Reading the tables that people bring, and writing results safely."""
