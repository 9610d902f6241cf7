/* warnings.h - puts the damage that a Chrome trace had into words, and says what each kind costs. */
#ifndef TRACEPEAK_READ_CHROME_WARNINGS_H
#define TRACEPEAK_READ_CHROME_WARNINGS_H

#include "model/build/builder.h"
#include "read/chrome/document.h"

/* Gives the builder one warning for each kind of damage in a document that has been read, worst first. */
void warnings_add(struct builder *builder, const struct chrome_document *document);

#endif
