"""Wages and payslips."""
