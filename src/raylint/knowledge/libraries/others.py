"""The packages of which little more is known than what they do with their arguments."""

from __future__ import annotations

from raylint.knowledge.library import Library, Parameter, Role, under, words

_READERS = words(
    "torchinfo torchsummary pandas scipy matplotlib seaborn wandb mlflow comet_ml tensorboardX "
    "loguru rich filelock safetensors einops"
)

_HELPERS = words(
    "timm datasets tokenizers huggingface_hub PIL cv2 albumentations pyarrow polars h5py "
    "joblib boto3 s3fs fsspec psutil nltk dotenv"
)

LIBRARY = Library(
    packages={
        **dict.fromkeys(_READERS, Role.READER),
        **dict.fromkeys(("fairscale", "composer", "ignite"), Role.FRAMEWORK),
        **dict.fromkeys(_HELPERS, Role.HELPER),
    },
    aliases={"filelock": "filelock"},
    model_makers=words(r"timm\.create_model"),
    multi_gpu_calls=words("vllm.LLM"),
    command_line_parsers={"fire.Fire": Parameter("command", 1), "tyro.cli": Parameter("args", 1)},
    file_readers={
        **dict.fromkeys(
            under("pandas", "read_csv read_table read_pickle read_fwf"),
            Parameter("filepath_or_buffer", 0),
        ),
        **dict.fromkeys(
            under("pandas", "read_parquet read_feather read_orc"), Parameter("path", 0)
        ),
        **dict.fromkeys(under("pandas", "read_json read_hdf"), Parameter("path_or_buf", 0)),
        **dict.fromkeys(
            under("polars", "read_csv read_parquet scan_csv scan_parquet")
            | under("pyarrow", "parquet.read_table parquet.ParquetFile dataset.dataset"),
            Parameter("source", 0),
        ),
        **dict.fromkeys(
            words("joblib.load cv2.imread safetensors.torch.load_file safetensors.safe_open"),
            Parameter("filename", 0),
        ),
        "pandas.read_excel": Parameter("io", 0),
        "PIL.Image.open": Parameter("fp", 0),
        "scipy.io.loadmat": Parameter("file_name", 0),
        "datasets.load_from_disk": Parameter("dataset_path", 0),
        "datasets.load_dataset": Parameter("data_files", 3),
    },
    variable_readers={
        **dict.fromkeys(
            words("WANDB_API_KEY WANDB_PROJECT WANDB_ENTITY WANDB_MODE"),
            r"wandb\.init|.*\.WandbLogger",
        ),
        **dict.fromkeys(
            words(
                "MLFLOW_TRACKING_USERNAME MLFLOW_TRACKING_PASSWORD MLFLOW_TRACKING_TOKEN "
                "MLFLOW_TRACKING_URI"
            ),
            r"mlflow\.start_run",
        ),
    },
)
