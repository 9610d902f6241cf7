/* assets.h - the page's style and script, which build-aux/embed makes from the files beside this one. */
#ifndef TRACEPEAK_PAGE_ASSETS_H
#define TRACEPEAK_PAGE_ASSETS_H

/* Each ends in a NUL. */
extern const unsigned char assets_style[];
extern const unsigned char assets_script[];

#endif
