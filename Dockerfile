# tests/deploy/test_image.py runs these steps as they are written here.
FROM python:3.11-slim-bookworm AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
ENV UV_PYTHON=/opt/vosmeter/bin/python UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src
COPY deploy/requirements.txt requirements.txt
RUN python3 -m venv --without-pip /opt/vosmeter \
    && /opt/uv/bin/uv pip install --only-binary :all: --no-deps -r requirements.txt
COPY . .
# Without an index, this fails if the lock file lacks anything that the package needs.
RUN /opt/uv/bin/uv build --wheel --out-dir dist \
    && /opt/uv/bin/uv pip install --no-index "$(echo dist/*.whl)[vision,postgres]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/vosmeter /opt/vosmeter
COPY deploy/entrypoint.sh /opt/vosmeter/entrypoint.sh
RUN install -d -o 10001 -g 10001 /var/lib/vosmeter
ENV PATH=/opt/vosmeter/bin:$PATH \
    VOSMETER_LISTEN=0.0.0.0:50051 \
    VOSMETER_METRICS=0.0.0.0:9464 \
    XDG_DATA_HOME=/var/lib
# The default store, so that runs outlive the container.
VOLUME /var/lib/vosmeter
USER 10001:10001
EXPOSE 50051 9464
HEALTHCHECK --interval=15s --timeout=10s --start-period=180s \
    CMD ["vosmeter", "health", "--server", "127.0.0.1:50051"]
ENTRYPOINT ["sh", "/opt/vosmeter/entrypoint.sh"]
CMD ["serve"]
