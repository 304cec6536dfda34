FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/handrail \
    && /opt/handrail/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/handrail /opt/handrail
ENV PATH=/opt/handrail/bin:$PATH PYTHONUNBUFFERED=1
RUN useradd --create-home --uid 10001 handrail && install -d -o handrail -m 700 /data
USER handrail
# Mount the config folder at /config. For SQLite, mount a volume at /data and set database: sqlite:////data/handrail.db
WORKDIR /
EXPOSE 8080
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz', timeout=5)"]
ENTRYPOINT ["handrail"]
CMD ["run"]
