// Builds nodes and updates them in place. A string only ever becomes a text node or an attribute's value.

const HANDLERS = ["onclick", "onchange", "oninput", "onkeydown", "onsubmit", "onmousedown", "onblur"];

/** `h("button.primary", {onclick}, "Save")`. An absent child keeps its slot, so its siblings do not shift. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) node[name] = value;
    else if (value === true) node.setAttribute(name, "");
    else if (![false, null, undefined].includes(value)) node.setAttribute(name, value);
  }
  node.classList.add(...classes);
  node.append(...children.flat(Infinity).map((child) => child || ""));
  return node;
}

/** Gives `parent` these children. Nodes that stay keep their focus, scroll position and what was typed in them. */
export function patch(parent, children) {
  children.forEach((fresh, position) => {
    const old = parent.childNodes[position];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName || old.dataset?.key !== fresh.dataset?.key) old.replaceWith(fresh);
    else if (old.nodeType === Node.ELEMENT_NODE) update(old, fresh);
    else if (old.data !== fresh.data) old.data = fresh.data;
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function update(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name of HANDLERS) old[name] = fresh[name];
  patch(old, [...fresh.childNodes]);
}
