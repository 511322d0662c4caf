"""Reading a million rows by 20 columns, beside `pandas.read_csv`: `python -m benchmarks.reading_speed`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measure import once, verdict
from modelling.tables.reading import dataset_of, read_table

ROWS = 1_000_000


def simulated() -> pd.DataFrame:
    """Four columns of labels, a date, eight counts and seven measurements, one of them with gaps."""
    random = np.random.default_rng(0)
    labels = {"league": 20, "season": 30, "team": 600, "athlete": 20_000}
    table = pd.DataFrame(
        {name: f"{name} " + pd.Series(random.integers(size, size=ROWS)).astype("str") for name, size in labels.items()}
        | {"date": pd.Timestamp("1995-01-01") + pd.to_timedelta(random.integers(10_000, size=ROWS), unit="D")}
        | {f"count_{i}": random.poisson(3 * i + 1, ROWS) for i in range(8)}
        | {f"measure_{i}": random.normal(50, 10, ROWS).round(3) for i in range(7)}
    )
    table.loc[random.random(ROWS) < 0.05, "measure_0"] = np.nan
    return table


def compare(title: str, path: Path, separator: str, decimal: str) -> None:
    """The best of five runs of each reader, taken in turn."""
    jobs = (
        lambda: pd.read_csv(path, sep=separator, decimal=decimal),
        lambda: read_table(path),
        lambda: (receipt := dataset_of([path]).receipt).warnings + list(receipt.columns),
    )
    pandas, table, receipt = np.min([[once(job) for job in jobs] for _ in range(5)], axis=0)
    print(
        f"{title}: pandas {pandas:.2f} s, read_table {table:.2f} s ({table / pandas:.1f}×, "
        f"target 3× {verdict(table <= 3 * pandas)}), "
        f"with roles and the receipt {receipt:.2f} s ({receipt / pandas:.1f}×)"
    )


def main() -> None:
    rows = simulated()
    with TemporaryDirectory() as folder:
        file = Path(folder) / "rows.csv"
        for name, separator, decimal in (("Commas", ",", "."), ("Semicolons and decimal commas", ";", ",")):
            rows.to_csv(file, index=False, sep=separator, decimal=decimal)
            compare(name, file, separator, decimal)


if __name__ == "__main__":
    main()
