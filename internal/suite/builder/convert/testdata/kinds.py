"""Writes kinds.parquet and spark.parquet with pyarrow, a writer that shares no code with our reader."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

noon = datetime(2024, 1, 31, 12, 0, 0, 250000, timezone(timedelta(hours=2)))
columns = {
    "id": pa.array([1, 2], pa.int16()),
    "name": pa.array(["", None]).dictionary_encode(),
    "huge": pa.array([2**64 - 1, 1], pa.uint64()),
    "price": pa.array([Decimal("-12.50"), Decimal("3.00")], pa.decimal128(20, 2)),
    "share": pa.array([0.1, float("nan")], pa.float32()),
    "half": pa.array([-1.5, None], pa.float16()),
    "open": [True, False],
    "day": [date(1969, 12, 31), None],
    "seen": pa.array([noon, None], pa.timestamp("ns", "+02:00")),
    "at": [time(9, 30), None],
    "ref": pa.array([UUID(int=255).bytes, None], pa.uuid()),
    "tags": [["a<", None], []],
    "sizes": [None, [1, 2]],
    "home": [{"town": "Ely"}, None],
    "extra": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int8())),
    "old_text": [b"plain", None],
    "photo": [b"\x89PNG", None],
}
pq.write_table(pa.table(columns), "kinds.parquet", row_group_size=1, store_schema=False, write_statistics=False)
pq.write_table(pa.table({"seen": [noon]}), "spark.parquet", use_deprecated_int96_timestamps=True, compression="zstd")
