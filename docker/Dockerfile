# Build from the repository's root: docker build -f docker/Dockerfile -t mirlink .
FROM python:3.11-slim AS build
# Without a GPU, PyTorch's index of CPU builds saves several gigabytes. Its install page names it.
ARG PIP_EXTRA_INDEX_URL
COPY . /source
RUN python -m venv /opt/mirlink \
    && /opt/mirlink/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[studies]'

FROM python:3.11-slim
COPY --from=build /opt/mirlink /opt/mirlink
RUN useradd --uid 1000 --create-home mirlink \
    && install -d -o mirlink -g mirlink /workspace /cache
ENV PATH=/opt/mirlink/bin:$PATH MIRLINK_HOME=/workspace MIRLINK_CACHE_DIR=/cache
USER 1000
WORKDIR /workspace
EXPOSE 8050
ENTRYPOINT ["mirlink"]
CMD ["serve", "--host", "0.0.0.0"]
