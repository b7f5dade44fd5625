"""How one role (captioner, writer or judge) reaches its chat model."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, field_validator

PROVIDERS = ("local", "openai", "gemini")


class ModelSettings(BaseModel):
    """A setting left as None is chosen by the provider."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    vision: bool = True
    capable: bool | None = None
    frames: PositiveInt | None = None
    frame_side: PositiveInt = 512
    device: str | None = None
    dtype: Literal["float32", "float16", "bfloat16"] | None = None

    @field_validator("name")
    @classmethod
    def _names_a_provider(cls, name: str) -> str:
        provider, _, model = name.partition("/")
        if provider not in PROVIDERS or not model:
            raise ValueError(f"'{name}' must be local/<hub id or folder>, openai/<name> or gemini/<name>")
        return name

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def model(self) -> str:
        return self.name.partition("/")[2]
