"""Detection of columns and rows that are unlikely to be the categorical data that the user means.

An `errors` function returns sentences of one error message, and a `notes` function assumptions.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from bndegree.formatting import format_names
from bndegree.model.encoding.blocks import DictionaryColumn, Source
from bndegree.model.encoding.column_encoder import ColumnEncoder
from bndegree.model.encoding.options import MAX_STATE_COUNT, EncodingOptions
from bndegree.model.labels import (
    AMBIGUOUS_MISSING_CODES,
    MISSING_CODES,
    format_value,
    normalize_label,
    parse_number,
    sort_labels,
)

MAX_TYPICAL_STATE_COUNT = 20
_MIN_ROW_COUNT = 10
_TYPO_FREQUENCY_RATIO = 10
_SAMPLED_VALUE_COUNT = 100
_MAX_LISTED_COLUMN_COUNT = 100
_SUGGESTED_BIN_COUNT = 3
_TOTAL_PATTERN = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_SENTINEL_PATTERN = re.compile(r"-9{2,}|9{3,}")


@dataclass(frozen=True)
class NonDiscreteColumn:
    """A column of measurements or identifiers, with the evidence for the message."""

    name: str
    value_count: int
    row_count: int
    is_numeric: bool


def needs_validation(column: ColumnEncoder, options: EncodingOptions) -> bool:
    """Return whether the user has not vouched for the states of `column`."""
    is_binned = column.name in options.bins
    return not (column.declared_states or is_binned or column.name in options.discrete)


def check_block_column(
    encoder: ColumnEncoder, column: DictionaryColumn, options: EncodingOptions
) -> NonDiscreteColumn | None:
    """Recognize measurements or too many values from a sample, before any value is named."""
    codes = column.used_codes
    if len(codes) <= _SAMPLED_VALUE_COUNT:
        return None
    sampled_codes = codes[:: len(codes) // _SAMPLED_VALUE_COUNT]
    labels = [normalize_label(format_value(column.values[code])) for code in sampled_codes]
    is_continuous = needs_validation(encoder, options) and _are_mostly_fractional(labels)
    if is_continuous or len(codes) - len(MISSING_CODES) > MAX_STATE_COUNT:
        return NonDiscreteColumn(
            encoder.name, len(codes), len(column.codes), _are_mostly_numeric(labels)
        )
    return None


def check_column(
    column: ColumnEncoder, source: Source, options: EncodingOptions, row_count: int
) -> NonDiscreteColumn | None:
    """Recognize measurements or identifiers from all values. `row_count` includes the counts."""
    value_count, stored_row_count = len(column.cell_counts), column.cell_counts.total()
    is_non_discrete = len(column.provisional_codes) > MAX_STATE_COUNT
    if needs_validation(column, options):
        # A single variable beside its counts has one stored row per state.
        is_unique = value_count == (stored_row_count if len(options.variables) > 1 else row_count)
        is_continuous = _are_mostly_fractional(column.labels)
        rarely_repeats = value_count > row_count / 2 and not source.is_integer_array
        min_unique_count = _MIN_ROW_COUNT // 2 if is_continuous else _MIN_ROW_COUNT
        is_non_discrete |= is_unique and value_count >= min_unique_count
        is_non_discrete |= value_count > MAX_TYPICAL_STATE_COUNT and (
            is_continuous or rarely_repeats
        )
    if not is_non_discrete:
        return None
    is_numeric = _are_mostly_numeric(column.labels)
    return NonDiscreteColumn(column.name, value_count, stored_row_count, is_numeric)


def format_non_discrete_error(
    columns: Sequence[NonDiscreteColumn], many_valued_names: Sequence[str], options: EncodingOptions
) -> str:
    """Describe all `columns` and the remedies. `many_valued_names` would be binned as well."""
    listed_columns = columns[:_MAX_LISTED_COLUMN_COUNT]
    names = [column.name for column in listed_columns]
    details = ", ".join(
        f"{column.name!r} ({column.value_count:,} distinct values in {column.row_count:,} rows)"
        for column in listed_columns
    )
    if omitted_count := len(columns) - len(listed_columns):
        details += f" and {omitted_count:,} more"
    subject, pronoun = (
        ("Column {} looks", "it") if len(columns) == 1 else ("Columns {} look", "them")
    )
    sentences = [f"{subject.format(details)} like continuous measurements or identifiers."]
    if many_valued_names:
        sentences.append(
            f"More than {MAX_TYPICAL_STATE_COUNT} distinct numbers also occur in "
            f"{format_names(many_valued_names)}."
        )
    remedies = [f"omit {pronoun} with {options.format_option('drop', *names)}"]
    if numeric_names := [column.name for column in columns if column.is_numeric]:
        remedies.insert(0, f"bin measurements with {_format_bins_hint(numeric_names[0], options)}")
    if any(column.value_count > MAX_STATE_COUNT for column in columns):
        sentences.append(f"The limit is {MAX_STATE_COUNT:,} distinct values per column.")
    else:
        remedies.append(_format_discrete_hint(options, *names))
    remedy = ", or ".join(remedies)
    return " ".join([*sentences, f"{remedy[0].upper()}{remedy[1:]}."])


def has_many_numbers(column: ColumnEncoder, source: Source) -> bool:
    """Return whether `column` may hold integer measurements."""
    if source.is_integer_array or len(column.cell_counts) <= MAX_TYPICAL_STATE_COUNT:
        return False
    return _are_mostly_numeric(column.labels)


def iter_value_errors(column: ColumnEncoder, options: EncodingOptions) -> Iterator[str]:
    """Report a row of totals and probable typos in `column`."""
    cell_counts, hint = column.cell_counts, _format_discrete_hint(options, column.name)
    for label in filter(_TOTAL_PATTERN.fullmatch, column.labels):
        if cell_counts[label] == 1 or options.counts is not None:
            yield (
                f"Column {column.name!r} contains {column.describe_state(label)}, which looks like "
                f"a row of totals; delete it, or {hint}."
            )
    for labels in _find_near_duplicates(column):
        rare_label, *_, common_label = sorted(labels, key=cell_counts.__getitem__)
        # Genotypes such as "Aa" and "AA" are distinct, so only a much rarer spelling is an error.
        if _TYPO_FREQUENCY_RATIO * cell_counts[rare_label] <= cell_counts[common_label]:
            yield (
                f"Column {column.name!r} contains {column.describe_state(rare_label)}, which looks "
                f"like a typo for {common_label!r}; correct it, or {hint}."
            )


def iter_value_notes(
    column: ColumnEncoder, source: Source, options: EncodingOptions
) -> Iterator[str]:
    """Report the interpretations of the values of `column` that may be unintended."""
    name = column.name
    if merged_spellings := column.list_merged_spellings():
        suffix = f", and likewise for {len(merged_spellings) - 1:,} more" * (
            len(merged_spellings) > 1
        )
        spellings = format_names(merged_spellings[0])
        yield f"In {name!r}, the values {spellings} are read as one state{suffix}."
    if not needs_validation(column, options) and name not in options.bins:
        return
    codes = sorted(AMBIGUOUS_MISSING_CODES.intersection(column.labels))
    if codes and "**" not in column.provisional_codes:
        yield (
            f"In {name!r}, {codes[0]!r} is read as a state. If it marks missing cells, use "
            f"{options.format_option('missing', 'drop')}."
        )
    if name in options.bins:
        return
    if has_many_numbers(column, source):
        yield (
            f"The {len(column.cell_counts):,} numbers in {name!r} are read as unordered states. "
            "If they are measurements, bin them."
        )
    elif len(column.labels) <= MAX_TYPICAL_STATE_COUNT:
        for label in filter(_SENTINEL_PATTERN.fullmatch, sort_labels(column.labels)):
            yield (
                f"In {name!r}, {label} is read as a state. If it marks missing cells, use "
                f"{options.format_option('missing_values', label)}."
            )
    for labels in _find_near_duplicates(column):
        yield f"In {name!r}, {labels[0]!r} and {labels[1]!r} are read as different states."
    words = [label for label in column.labels if parse_number(label) is None]
    is_single_word = len(words) == 1 and column.cell_counts[words[0]] == 1
    if is_single_word and not codes and column.cell_counts.total() > _MIN_ROW_COUNT:
        yield f"In {name!r}, the only non-numeric cell, {words[0]!r}, is read as a state."


def iter_outlier_row_errors(
    columns: Sequence[ColumnEncoder],
    source: Source,
    options: EncodingOptions,
    first_row_number: int,
) -> Iterator[str]:
    """Report a row that is atypical in every column, such as a repeated header or units."""
    if source.is_integer_array or not all(needs_validation(column, options) for column in columns):
        return
    # If all variables are binary, such a row just has the rare state of each.
    if all(len(c.cell_counts) <= 2 and c.name not in c.cell_counts for c in columns):
        return
    row_numbers = set.intersection(*map(_find_outlier_rows, columns))
    title_row_numbers = {first_row_number} if source.is_file else set()
    # One column is weak evidence, except directly below a header that may have been a title.
    if len(columns) == 1:
        row_numbers &= title_row_numbers
    for row_number in sorted(row_numbers)[:1]:
        skip_hint = " skip a title with --skip," if row_number in title_row_numbers else ""
        yield (
            f"The values in {source.describe_row(row_number)} differ from the other rows in every "
            f"column, like a second header, a note or a row of totals; delete it,{skip_hint} or "
            f"{_format_discrete_hint(options, columns[0].name)}."
        )


def _find_outlier_rows(column: ColumnEncoder) -> set[int]:
    """Return the rows that contain the column's own name or one of its few unrepeated values."""
    cell_counts = column.cell_counts
    outliers = [state for state, count in cell_counts.items() if count == 1]
    if len(outliers) > 2 or cell_counts.total() <= MAX_TYPICAL_STATE_COUNT:
        outliers = []
    is_word = parse_number(column.name) is None
    if is_word and 0 < 3 * cell_counts[column.name] <= cell_counts.total():
        outliers.append(column.name)
    return {column.first_row_numbers[s] for s in outliers if s in column.first_row_numbers}


def _are_mostly_fractional(labels: Sequence[str]) -> bool:
    numbers = map(parse_number, labels)
    return 2 * sum(number is not None and number != int(number) for number in numbers) > len(labels)


def _are_mostly_numeric(labels: Sequence[str]) -> bool:
    return 2 * sum(parse_number(label) is not None for label in labels) > len(labels)


def _format_bins_hint(name: str, options: EncodingOptions) -> str:
    """Suggest a bin count, for the column `name` itself if the default one did not select it."""
    if not (bin_count := options.default_bin_count):
        return options.format_option("bins", _SUGGESTED_BIN_COUNT)
    value = f"{name}:{bin_count}" if options.is_file else {None: bin_count, name: bin_count}
    return options.format_option("bins", value)


def _format_discrete_hint(options: EncodingOptions, *names: str) -> str:
    return f"read every value as a state with {options.format_option('discrete', *names)}"


def _find_near_duplicates(column: ColumnEncoder) -> list[list[str]]:
    """Group the labels that differ only as "yes", "Yes" and "yes." or as "8" and "08" do."""
    labels_by_key: dict[Decimal | str, list[str]] = defaultdict(list)
    for label in column.labels:
        text = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        number = parse_number(text)
        labels_by_key[text if number is None else number].append(label)
    return sorted(sort_labels(labels) for labels in labels_by_key.values() if len(labels) > 1)
