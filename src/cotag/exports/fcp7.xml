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

{%- macro picture(timebase, frame) -%}
<samplecharacteristics>
  {{ rate(timebase) }}
  <width>{{ frame.width }}</width>
  <height>{{ frame.height }}</height>
  <anamorphic>{{ "TRUE" if frame.anamorphic else "FALSE" }}</anamorphic>
  <pixelaspectratio>{{ frame.pixels }}</pixelaspectratio>
  <fielddominance>{{ frame.fields }}</fielddominance>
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
    {% if source.has_picture %}
    <video>{{ picture(timebase, frame_of(source.file)) }}</video>
    {% endif %}
    {% if source.audio_streams %}
    <audio>
      <samplecharacteristics><depth>16</depth><samplerate>{{ source.file.audio_rate }}</samplerate></samplecharacteristics>
      <channelcount>{{ source.audio_streams | sum }}</channelcount>
    </audio>
    {% endif %}
  </media>
</file>
{%- endmacro %}

{#- Track 0 is the picture, and the others are the channels of sound. #}
{%- macro clipitem(placed, track) -%}
{% set source, leads = placed.clip.source, track == placed.indexes | first %}
<clipitem id="clipitem-{{ placed.number * tracks + track + 1 }}">
  <name>{{ source.name }}</name>
  <enabled>TRUE</enabled>
  <duration>{{ placed.available }}</duration>
  {{ rate(timeline.timebase) }}
  <start>{{ placed.position }}</start>
  <end>{{ placed.position + placed.frames | length }}</end>
  <in>{{ placed.frames.start }}</in>
  <out>{{ placed.frames.stop }}</out>
  {% if placed.introduces_file and leads %}
  {{ description(source) }}
  {% else %}
  <file id="file-{{ source.file.number }}"/>
  {% endif %}
  {% if track %}
  <sourcetrack><mediatype>audio</mediatype><trackindex>{{ track }}</trackindex></sourcetrack>
  {% endif %}
  {% if leads %}
  <logginginfo><description>{{ placed.clip.keywords | join(", ") }}</description></logginginfo>
  {% for text in placed.clip.markers %}
  <marker><name>{{ text }}</name><comment>{{ text }}</comment><in>{{ placed.hit.start }}</in><out>{{ placed.hit.stop }}</out></marker>
  {% endfor %}
  {% endif %}
  {% for linked, index in placed.indexes.items() if placed.indexes | length > 1 %}
  <link>
    <linkclipref>clipitem-{{ placed.number * tracks + linked + 1 }}</linkclipref>
    <mediatype>{{ "audio" if linked else "video" }}</mediatype>
    <trackindex>{{ linked or 1 }}</trackindex>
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
<format>{{ picture(timeline.timebase, frame) }}</format>
<track>
{% for placed in clips if 0 in placed.indexes %}
{{ clipitem(placed, 0) }}
{% endfor %}
</track>
</video>
<audio>
{% for track in range(1, tracks) %}
<track>
{% for placed in clips if track in placed.indexes %}
{{ clipitem(placed, track) }}
{% endfor %}
</track>
{% endfor %}
</audio>
</media>
</sequence>
</xmeml>
