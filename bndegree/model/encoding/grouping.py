"""External grouping and sorting of a spilled table's rows, with DuckDB."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bndegree.model.encoding.arrow import convert_from_numpy, convert_to_numpy
from bndegree.model.encoding.background import call_interruptibly
from bndegree.model.encoding.store import create_disk_full_error
from bndegree_fast.data.distinct import DistinctRows, group_rows
from bndegree_fast.data.packed import WORD_BITS, PackedTable
from bndegree_fast.runtime.interrupts import exit_on_interrupt
from bndegree_fast.runtime.progress import report_progress

_MEMORY_LIMIT = "1500MB"
_BATCH_WORD_COUNT = 1 << 20


def iter_grouped_batches(chunks: Iterator[PackedTable], row_count: int) -> Iterator[DistinctRows]:
    """Yield the same distinct rows as `iter_distinct_batches`, with other batch boundaries."""
    first_chunk = next(chunks)
    word_count = -(-len(first_chunk.planes) // WORD_BITS)
    with (
        tempfile.TemporaryDirectory(prefix="bndegree-") as directory,
        # A command does not wait for DuckDB, which can take seconds to cancel a query.
        exit_on_interrupt(partial(_remove_busy_directory, Path(directory))),
    ):
        path = Path(directory, "keys.parquet")
        connection = duckdb.connect(
            config={"memory_limit": _MEMORY_LIMIT, "temp_directory": str(Path(directory, "spill"))}
        )
        try:
            _write_keys(chain([first_chunk], chunks), row_count, path)
            connection.execute("SET enable_progress_bar = false")
            connection.read_parquet(str(path)).create_view("keys")
            groups = connection.sql(
                "SELECT * EXCLUDE (n), sum(n)::BIGINT FROM keys GROUP BY ALL ORDER BY ALL"
            )
            batch_row_count = max(_BATCH_WORD_COUNT // word_count, 1)
            # DuckDB looks for signals only between tasks, and a task can take many seconds.
            call = partial(call_interruptibly, cancel=connection.interrupt)
            batches = call(partial(groups.to_arrow_reader, batch_row_count))
            while (batch := call(partial(next, batches, None))) is not None:
                *keys, counts = map(convert_to_numpy, batch.columns)
                yield DistinctRows(np.stack(keys, axis=1), counts.copy(), first_chunk.arities)
        except RuntimeError as error:
            # On the main thread, DuckDB reports Ctrl-C as an error of its own type.
            raise KeyboardInterrupt if "interrupted" in str(error) else error from None
        except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise create_disk_full_error(str(error).partition("\n")[0]) from None
        finally:
            connection.interrupt()  # Otherwise close() would wait for the query.
            connection.close()


def _remove_busy_directory(directory: Path) -> None:
    """Rename `directory` first, so that a running query cannot add files to it."""
    shutil.rmtree(directory.rename(directory.with_suffix(".removed")))


def _write_keys(chunks: Iterable[PackedTable], row_count: int, path: Path) -> None:
    """Write the distinct rows of each chunk as key words k0, k1, … and a count n."""
    written_row_count = 0
    with ExitStack() as stack:
        writer = None
        for distinct_rows in map(group_rows, chunks):
            names = [*(f"k{index}" for index in range(distinct_rows.keys.shape[1])), "n"]
            columns = [*distinct_rows.keys.T, distinct_rows.counts]
            table = pa.Table.from_arrays(list(map(convert_from_numpy, columns)), names)
            writer = writer or stack.enter_context(
                pq.ParquetWriter(path, table.schema, use_dictionary=["n"], compression="none")
            )
            writer.write_table(table)
            written_row_count += distinct_rows.row_count
            report_progress(written_row_count / row_count)
