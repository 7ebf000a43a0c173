// The sizes and colours of bars and cells. The content security policy allows no style attribute.
{
  const properties = { width: "width", grow: "flex-grow", heat: "--heat", colour: "background-color" };
  const apply = () => {
    for (const [name, property] of Object.entries(properties))
      for (const element of document.querySelectorAll(`[data-${name}]`))
        if (element instanceof HTMLElement) element.style.setProperty(property, element.dataset[name] ?? "");
  };
  apply();
  new MutationObserver(apply).observe(document.body, { childList: true, subtree: true });
}
