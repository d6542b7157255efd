"""What the admin's Prolific tab does. It knows the database only through `records.Records`."""
