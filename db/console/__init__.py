"""Provide what all commands share: their options, messages, tables and progress bars."""
