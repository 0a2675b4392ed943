FROM python:3.13-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 sidegraph \
    && install -d -o sidegraph -g sidegraph -m 700 /data

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[team]" \
    && install -D /source/manage.py /app/manage.py \
    && rm -rf /source

USER sidegraph
WORKDIR /app
ENV SIDEGRAPH_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["gunicorn", "--config", "python:sidegraph_site.team.gunicorn"]
