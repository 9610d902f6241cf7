/* warnings.h - puts the damage that a Chrome trace had into words, and says what each kind costs. */
#ifndef TRACEPEAK_FORMATS_CHROME_WARNINGS_H
#define TRACEPEAK_FORMATS_CHROME_WARNINGS_H

#include "formats/chrome/document.h"
#include "model/builder.h"

/* Gives the builder one warning for each kind of damage in a document that has been read, worst first. */
void warnings_add(struct builder *builder, const struct chrome_document *document);

#endif
