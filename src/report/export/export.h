/* TRANSITION: use report/export/csv.h, report/export/slim.h and report/export/window.h */
#ifndef TRACEPEAK_REPORT_EXPORT_EXPORT_H
#define TRACEPEAK_REPORT_EXPORT_EXPORT_H

#include "report/export/csv.h"
#include "report/export/slim.h"
#include "report/export/window.h"

#define export_job export_request /* TRANSITION: use struct export_request */

/* TRANSITION: use EXPORT_WINDOW_WANTS or EXPORT_SLIM_WANTS */
static inline unsigned export_wants(bool windowed)
{
    return windowed ? (unsigned)EXPORT_WINDOW_WANTS : (unsigned)EXPORT_SLIM_WANTS;
}

#endif
