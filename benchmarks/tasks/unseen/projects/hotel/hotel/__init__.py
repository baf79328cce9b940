"""Rooms, rates and invoices."""
