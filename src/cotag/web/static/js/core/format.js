// Numbers and names as people read them.

/** 75.3 becomes "1:15". */
export function clock(seconds) {
  const whole = Math.floor(seconds + 0.001);
  const two = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

export function length(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 3600 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Only certainty, such as a label, is 100%. */
export function percent(share) {
  return `${share < 1 ? Math.min(Math.round(100 * share), 99) : 100}%`;
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function baseName(path) {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

export function fileName(file) {
  return baseName(file.path);
}

export function fileFacts(file) {
  const rate = file.rate && `${Number(file.rate.toFixed(3))} fps`;
  const size = file.width && `${file.width} × ${file.height}`;
  const facts = [size, rate, file.codec, file.recorded?.slice(0, 10)];
  return facts.filter(Boolean).join(" · ");
}
