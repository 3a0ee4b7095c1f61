"""Binomial checks of simulated rates, which share one false-alarm rate."""

from scipy.special import bdtr, bdtrc

FALSE_ALARM_RATE = 1e-6


def is_rate_at_most(success_count, trial_count, rate):
    """Return whether `success_count` of `trial_count` is consistent with a rate <= `rate`."""
    return success_count == 0 or bdtrc(success_count - 1, trial_count, rate) > FALSE_ALARM_RATE


def is_rate_equal_to(success_count, trial_count, rate):
    return (
        is_rate_at_most(success_count, trial_count, rate)
        and bdtr(success_count, trial_count, rate) > FALSE_ALARM_RATE
    )
