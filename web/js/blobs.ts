/** An address under which the page can offer these bytes as a download. */
export function blobUrl(data: BlobPart): string {
  return URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
}
