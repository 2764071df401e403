"""The analysis of sync points, against running the same programs on every rank."""

from sync_oracle import compare


def test_no_alarm_when_ranks_agree_and_most_divergence_is_found(tmp_path):
    verdicts = compare(range(300), tmp_path)
    assert [seed for seed, (agree, flagged) in verdicts.items() if agree and flagged] == []
    diverging = [flagged for agree, flagged in verdicts.values() if not agree]
    assert 50 < len(diverging) < 250
    assert sum(diverging) >= 0.9 * len(diverging)
