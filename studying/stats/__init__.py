"""The studies' statistics: tables in, tables out."""
