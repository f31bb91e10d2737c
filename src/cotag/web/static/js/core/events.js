// News for the parts of a page, which do not know of each other:
//   labelled   { concept, asked, values }  a concept changed, or its labels: a map by id
//   collected  its entries                 the active list changed
//   viewing    the hit's key               an item was opened in the viewer
//   indexing   its state                   the server was asked about indexing
//   grown                                  items have come or gone
//   connected  true or false               the server is back, or has stopped answering

const news = new EventTarget();

export function announce(type, detail) {
  news.dispatchEvent(new CustomEvent(type, { detail }));
}

/** Listen until the signal ends. */
export function hear(type, listener, signal) {
  news.addEventListener(type, (event) => listener(event.detail), { signal });
}
