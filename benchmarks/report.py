"""The report of a Lumen Ridge month, at two sizes: it must stay small enough to mail."""

import argparse
import sys

from benchmarks.measure import WEIR, measure, workspace

_MOST_BYTES = 5_000_000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="the larger size")
    parser.add_argument("--days", type=int, default=30)
    options = parser.parse_args()
    print(f"{'rows':>12}{'bytes':>12}{'less scripts':>14}{'seconds':>10}{'peak GB':>10}")
    sizes = []
    for rows in (options.rows // 10, options.rows):
        with workspace() as folder:
            measure([*WEIR, "demo", ".", "--rows", str(rows), "--days", str(options.days)], folder)
            written = measure([*WEIR, "report"], folder)
            page = (folder / "report.html").read_bytes()
        sizes.append(len(page))
        print(
            f"{rows:12,}{len(page):12,}{page.index(b'<script>'):14,}"
            f"{written.seconds:10.1f}{written.peak_bytes / 1e9:10.2f}"
        )
    print(f"Ten times the rows made it {sizes[1] / sizes[0]:.2f} times as large.")
    return int(sizes[1] >= _MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
