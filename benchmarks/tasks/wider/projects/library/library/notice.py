"""Letters to members."""

from library.fines import show_amount


def reminder(member):
    lines = [f"Dear {member.name},"]
    for title, days in member.loans:
        lines.append(f"{title} ({days} days)")
    lines.append(f"You owe {show_amount(member.owed())}")
    return "\n".join(lines)
