# One image for the web server and the workers. The GPU worker's differs only in its PyTorch.
FROM python:3.11-slim-bookworm AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends build-essential \
    && rm -rf /var/lib/apt/lists/*
RUN python -m venv /opt/glossator
ENV PATH=/opt/glossator/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY constraints.txt .
# Empty takes PyPI's build, which has CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --constraint constraints.txt ${TORCH_INDEX:+--index-url $TORCH_INDEX} torch
COPY . .
RUN pip install --constraint constraints.txt . && python -m spacy download en_core_web_sm

FROM python:3.11-slim-bookworm
COPY --from=build /opt/glossator /opt/glossator
RUN useradd --uid 10001 --create-home glossator && install -d -o glossator -m 700 /data
ENV PATH=/opt/glossator/bin:$PATH GLOSSATOR_DATA_DIR=/data HF_HOME=/data/hub
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["glossator", "serve", "--host", "0.0.0.0"]
