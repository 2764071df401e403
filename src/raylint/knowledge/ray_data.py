"""Ray Data: what makes a Dataset, what can be done with one, and what its functions are given."""

from __future__ import annotations

import re

from raylint.knowledge.libraries.ray import SHARD
from raylint.knowledge.library import members, under, words

DATASET = "ray.data.Dataset()"
GROUPS = f"{DATASET}.groupby()"
MAP_GROUPS = f"{GROUPS}.map_groups"
"""Unlike the other calls, it gives DataFrames by default, whatever its documentation says."""
ITERATOR = f"{DATASET}.iterator()"
"""As `SHARD`, but taken from a Dataset by the user."""

DATASET_CLASSES = members(("ray.data", "ray.data.dataset"), "Dataset MaterializedDataset")

SOURCE_WORD = re.compile(r"(?:read|from)_\w+|range(?:_tensor)?")
SOURCE = re.compile(rf"ray\.data\.(?:read_api\.)?(?:{SOURCE_WORD.pattern})")
PREPROCESSING = re.compile(r"ray\.data\.preprocessor[\w.]*\(\)\.(?:fit\(\)\.|fit_)?transform")

LAZY_METHODS = words(
    "map map_batches flat_map filter add_column drop_columns select_columns rename_columns "
    "with_column with_columns repartition random_shuffle randomize_block_order random_sample "
    "shuffle_batches sort limit union zip join mix"
)
"""Each gives a new Dataset, runs nothing, and leaves the old one as it is."""
LAZY_CALLS = under(DATASET, " ".join(LAZY_METHODS)) | {MAP_GROUPS}
AGGREGATES = under(GROUPS, "aggregate count sum min max mean std")
SPLITS = under(DATASET, "split split_at_indices split_proportionately")
PAIRS = under(DATASET, "train_test_split streaming_train_test_split")
MATERIALIZING = members((DATASET, SHARD, ITERATOR), "materialize")

ROW_MAPS = under(DATASET, "map flat_map filter")
BATCH_MAPS = frozenset({f"{DATASET}.map_batches", MAP_GROUPS})
"""These and `ROW_MAPS` take a function or class of the user's."""

ITERATING_METHODS = words("iter_batches iter_torch_batches iter_tf_batches iter_rows")
ITERATING_CALLS = members((DATASET, SHARD, ITERATOR), " ".join(ITERATING_METHODS))
TAKE_BATCH = f"{DATASET}.take_batch"
USES = LAZY_METHODS | ITERATING_METHODS | words("map_groups take_batch")
TELLING_USES = USES - words("join") | words("transform to_torch")
"""Code that gets a Dataset from elsewhere is worth analysing if it calls one of these methods."""
RETIRED_WORDS = words("DatasetPipeline BatchMapper range_table set_progress_bars")
"""So is code that holds one of these, which not every release has."""

READ_BY_TASKS = ("ray.data.read_", "ray.data.range")
"""How the names begin of the sources whose rows are not in memory yet."""
CONSUMING = ("iter_", "take", "to_pandas", "materialize", "sum", "mean", "show", "write_")
"""How the names begin of the methods that wait for a Dataset's rows."""

DATASET_ONLY = LAZY_METHODS | words(
    "count columns num_blocks size_bytes input_files take take_all take_batch show summary "
    "split split_at_indices split_proportionately train_test_split streaming_split "
    "streaming_train_test_split groupby unique aggregate sum min max mean std iterator "
    "to_pandas to_pandas_refs to_numpy_refs to_arrow_refs to_dask to_modin to_spark to_daft "
    "write_parquet write_csv write_json write_numpy write_images write_tfrecords repeat window"
)
"""What a Dataset has, or had, and an iterator lacks."""
ITERATOR_MEMBERS = ITERATING_METHODS | words(
    "iter_jax_batches iter_epochs to_tf to_torch materialize stats schema get_context state_dict "
    "world_size"
)
"""All that an iterator has had in any release."""

SHARDS_ARE_ITERATORS_FROM = (2, 3)
SHARDS_MATERIALIZE_FROM = (2, 10)
DICT_BATCHES_FROM = (2, 5)
"""Before, a batch's type followed from the data, and a row could be any object."""
DICT_FORMATS = words("default numpy")

SERIES_ONLY = words(
    "abs apply between cat diff drop_duplicates dropna dt ffill bfill fillna iloc index isin isna "
    "isnull loc map mask median mode notna notnull nunique quantile rank replace rolling shift "
    "sort_values str to_frame to_list to_numpy unique value_counts values where"
)
"""What a pandas column has and a numpy array lacks."""
TABLE_ONLY = words(
    "add_column append_column cast column column_names combine_chunks drop_columns drop_null "
    "group_by num_columns num_rows remove_column rename_columns schema select set_column slice "
    "sort_by to_batches to_pandas to_pydict to_pylist"
)
"""What an Arrow table has and a DataFrame lacks."""
ARRAY_ONLY = words("reshape flatten ravel tobytes swapaxes nonzero")
MASK_MAKERS = under("numpy", "isnan isfinite isin logical_and logical_or logical_not") | under(
    "pandas", "isna isnull notna notnull"
)
