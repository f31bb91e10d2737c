<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE xmeml>
{% macro rate(timebase) -%}
<rate><timebase>{{ timebase.base }}</timebase><ntsc>{{ "FALSE" if timebase.rate == timebase.base else "TRUE" }}</ntsc></rate>
{%- endmacro %}

{%- macro timecode(timebase, frame, reel=none) -%}
<timecode>
  {{ rate(timebase) }}
  <string>{{ timebase.timecode(frame) }}</string>
  <frame>{{ frame }}</frame>
  <displayformat>{{ "DF" if timebase.drop else "NDF" }}</displayformat>
  {% if reel %}
  <reel><name>{{ reel }}</name></reel>
  {% endif %}
</timecode>
{%- endmacro %}

{%- macro picture(timebase, file) -%}
<samplecharacteristics>
  {{ rate(timebase) }}
  <width>{{ file.width }}</width>
  <height>{{ file.height }}</height>
  <pixelaspectratio>square</pixelaspectratio>
</samplecharacteristics>
{%- endmacro %}

{%- macro description(source) -%}
{% set timebase = standard_timebase(source) %}
<file id="file-{{ source.file.number }}">
  <name>{{ source.name }}</name>
  <pathurl>{{ source.url | replace("file:///", "file://localhost/", 1) }}</pathurl>
  {{ rate(timebase) }}
  <duration>{{ length_at(source, timebase) }}</duration>
  {{ timecode(timebase, source.origin, source.reel) }}
  <media>
    <video>{{ picture(timebase, source.file) }}</video>
    {% if source.file.audio_channels %}
    <audio>
      <samplecharacteristics><depth>16</depth><samplerate>{{ source.file.audio_rate }}</samplerate></samplecharacteristics>
      <channelcount>{{ source.file.audio_channels }}</channelcount>
    </audio>
    {% endif %}
  </media>
</file>
{%- endmacro %}

{#- Track 0 is the picture, and the others are the channels of sound. #}
{%- macro clipitem(placed, track) -%}
{% set source, number = placed.clip.source, placed.indexes[0] %}
<clipitem id="clipitem-{{ (number - 1) * tracks + track + 1 }}">
  <name>{{ source.name }}</name>
  <enabled>TRUE</enabled>
  <duration>{{ placed.available }}</duration>
  {{ rate(timeline.timebase) }}
  <start>{{ placed.position }}</start>
  <end>{{ placed.position + placed.frames | length }}</end>
  <in>{{ placed.frames.start }}</in>
  <out>{{ placed.frames.stop }}</out>
  {% if placed.introduces_file and not track %}
  {{ description(source) }}
  {% else %}
  <file id="file-{{ source.file.number }}"/>
  {% endif %}
  {% if track %}
  <sourcetrack><mediatype>audio</mediatype><trackindex>{{ track }}</trackindex></sourcetrack>
  {% else %}
  <logginginfo><description>{{ placed.clip.keywords | join(", ") }}</description></logginginfo>
  {% endif %}
  {% for index in placed.indexes if placed.indexes | length > 1 %}
  <link>
    <linkclipref>clipitem-{{ (number - 1) * tracks + loop.index }}</linkclipref>
    <mediatype>{{ "video" if loop.first else "audio" }}</mediatype>
    <trackindex>{{ loop.index0 or 1 }}</trackindex>
    <clipindex>{{ index }}</clipindex>
  </link>
  {% endfor %}
</clipitem>
{%- endmacro -%}

<xmeml version="4">
<sequence id="sequence-1">
<name>{{ timeline.title }}</name>
<duration>{{ clips[-1].position + clips[-1].frames | length }}</duration>
{{ rate(timeline.timebase) }}
{{ timecode(timeline.timebase, timeline.timebase.hour) }}
<media>
<video>
<format>{{ picture(timeline.timebase, largest) }}</format>
<track>
{% for placed in clips %}
{{ clipitem(placed, 0) }}
{% endfor %}
</track>
</video>
<audio>
{% for track in range(1, tracks) %}
<track>
{% for placed in clips if track < placed.indexes | length %}
{{ clipitem(placed, track) }}
{% endfor %}
</track>
{% endfor %}
</audio>
</media>
</sequence>
</xmeml>
