"""Settings of the language models."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, HttpUrl, SecretStr

from orbi.config.kinds import NO_KEY, USUAL_NAME, Table


def _joined(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list) else value


_Seconds = Annotated[float, Field(ge=0.1, le=600)]


class BrainSettings(Table, frozen=True):
    brain: Annotated[str, BeforeValidator(_joined)] = "auto"
    adapter: str = "auto"
    embedded_backup: bool = True
    first_token_seconds: _Seconds = 2
    local_first_token_seconds: _Seconds = 20
    share_memories: bool = False

    llm_base_url: Annotated[HttpUrl | None, USUAL_NAME] = None
    llm_api_token: Annotated[SecretStr, USUAL_NAME] = NO_KEY
    llm_model_id: Annotated[str, USUAL_NAME] = ""
    llm_vision: bool = True

    gemini_url: HttpUrl | None = None
    gemini_api_key: Annotated[SecretStr, USUAL_NAME] = NO_KEY
    openai_url: HttpUrl | None = None
    openai_api_key: Annotated[SecretStr, USUAL_NAME] = NO_KEY
    openrouter_url: HttpUrl | None = None
    openrouter_api_key: Annotated[SecretStr, USUAL_NAME] = NO_KEY
    anthropic_url: HttpUrl | None = None
    anthropic_api_key: Annotated[SecretStr, USUAL_NAME] = NO_KEY
    anthropic_workspace_id: Annotated[SecretStr, USUAL_NAME] = NO_KEY
    ollama_url: HttpUrl | None = None
    ollama_api_key: SecretStr = NO_KEY
    ollama_context_tokens: Annotated[int, Field(ge=2048)] = 8192
    lmstudio_url: HttpUrl | None = None
    lmstudio_api_key: SecretStr = NO_KEY
    vllm_url: HttpUrl | None = None
    vllm_api_key: SecretStr = NO_KEY
    llama_server_url: HttpUrl | None = None
    llama_server_api_key: SecretStr = NO_KEY
