// To the theme's search, a hyphen means "without this word", so --group would find nothing.
// This escapes the hyphens of each query. It does so twice over, because the search parses a query twice.
{
  const QUERY = 2; // the type of the theme's message
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message) {
    const escaped = message.type === QUERY && { ...message, data: message.data.replaceAll("-", String.raw`\\\-`) };
    post.call(this, escaped || message);
  };
}
