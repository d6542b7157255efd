"""Where the GDPR, or a law like it, holds, and what a consent page must then say."""

EU = (
    "AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU", "IE", "IT",
    "LT", "LU", "LV", "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK",
)  # fmt: skip
# Parts of the EU that have a code of their own, such as Åland and Réunion.
EU_REGIONS = ("AX", "EA", "GF", "GP", "IC", "MF", "MQ", "RE", "YT")
COUNTRIES = frozenset((*EU, *EU_REGIONS, "IS", "LI", "NO", "GB", "CH"))

# Each config key of the notice, and what goes in it.
NOTICE_KEYS = {
    "data_controller": "who is responsible for the data, with an address",
    "data_protection_contact": "how to reach your data protection officer",
    "legal_basis": "the legal basis for using the data",
    "data_retention": "how long the data are kept",
}
