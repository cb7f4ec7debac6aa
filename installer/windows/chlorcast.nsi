; The per-user installer. __main__.py defines VERSION, APPLICATION_ID, PROGRAM_FOLDER, RUNTIME, STAGE and COMPRESSOR.
Target amd64-unicode
SetCompressor ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include MUI2.nsh
!include FileFunc.nsh
!include WinVer.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh

; The one folder that is ever deleted with its contents.
!define PROGRAM "$INSTDIR\${PROGRAM_FOLDER}"
!define PYTHON "${PROGRAM}\pythonw.exe"
!define ICON "${PROGRAM}\chlorcast.ico"
; -I keeps out any other Python that the user has.
!define START "-I -m main"
!define SHORTCUT "$SMPROGRAMS\Chlorcast.lnk"
; Windows 10 version 1809, the oldest that Qt 6 runs on.
!define OLDEST_BUILD 17763
!define CLASSES "Software\Classes"
!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Chlorcast"

Name "Chlorcast"
OutFile "${STAGE}/Chlorcast-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Chlorcast"
InstallDirRegKey HKCU "${APPS_ENTRY}" "InstallLocation"
BrandingText "Chlorcast ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Chlorcast"
VIAddVersionKey "FileDescription" "Chlorcast installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "MIT licence"

!define MUI_ICON "${STAGE}/chlorcast.ico"
!define MUI_UNICON "${STAGE}/chlorcast.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${STAGE}/panel.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install Chlorcast ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Chlorcast predicts the chloride resistance of concrete mixes from your laboratory's own \
tests.$\n$\nIt is installed for you alone, and needs no administrator and no network. An earlier version is replaced; \
your projects, models and settings are kept.$\n$\nIt is free under the MIT licence, and includes Qt under the LGPL. The \
notices are in Licences.txt, in the program's folder."
!define MUI_FINISHPAGE_TEXT "Chlorcast is in the Start menu. Press F1 in it for the manual."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open Chlorcast now"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenProgram
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Chlorcast will be removed. Your spreadsheets, projects, models and settings are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows will not open a library for writing while a program is using it.
!macro WaitUntilClosed
  ${Do}
    StrCpy $3 ""
    FindFirst $0 $1 "${PROGRAM}\python3*.dll"
    ${DoWhile} $1 != ""
      ClearErrors
      FileOpen $2 "${PROGRAM}\$1" a
      ${If} ${Errors}
        StrCpy $3 "in use"
      ${Else}
        FileClose $2
      ${EndIf}
      FindNext $0 $1
    ${Loop}
    FindClose $0
    ${If} $3 == ""
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Chlorcast is open. Save your work, close it, then \
press Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro ChangePath action
  ExecWait '"${PYTHON}" -I "${PROGRAM}\user_path.py" ${action} "$INSTDIR\bin"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro Associate suffix kind words
  WriteRegStr HKCU "${CLASSES}\${suffix}" "" "${kind}"
  WriteRegStr HKCU "${CLASSES}\${kind}" "" "${words}"
  WriteRegStr HKCU "${CLASSES}\${kind}" "AppUserModelID" "${APPLICATION_ID}"
  WriteRegStr HKCU "${CLASSES}\${kind}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "${CLASSES}\${kind}\shell\open" "FriendlyAppName" "Chlorcast"
  WriteRegStr HKCU "${CLASSES}\${kind}\shell\open\command" "" '"${PYTHON}" ${START} "%1"'
!macroend

!macro Dissociate suffix kind
  ReadRegStr $0 HKCU "${CLASSES}\${suffix}" ""
  ${If} $0 == "${kind}"
    DeleteRegKey HKCU "${CLASSES}\${suffix}"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${kind}"
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    ${WinVerGetBuild} $0
    MessageBox MB_OK|MB_ICONSTOP "Chlorcast needs Windows 10 version 1809 (build ${OLDEST_BUILD}) or later, and this \
computer has build $0.$\n$\nUpdate Windows, or ask your IT department to, then run this installer again. Nothing has \
been changed." /SD IDOK
    SetErrorLevel 3
    Quit
  ${EndIf}
FunctionEnd

; Pinning a window pins the Start menu's shortcut that has the id of the window's process.
Function IdentifyShortcut
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IPersistFile} r0 ""
  ${IPersistFile::Load} $0 '("${SHORTCUT}",${STGM_READWRITE})'
  ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}",.r1)'
  System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID})p.r2'
  System::Call 'SHLWAPI::SHStrDupW(w"${APPLICATION_ID}",*p.r4)'
  System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},,p r4)p.r3'
  ${IPropertyStore::SetValue} $1 '($2,$3)'
  ${IPropertyStore::Commit} $1 ""
  ${IPersistFile::Save} $0 '("${SHORTCUT}",1)'
  !insertmacro PropVariantClear $3
  System::Free $2
  System::Free $3
  ${IUnknown::Release} $1 ""
  ${IUnknown::Release} $0 ""
FunctionEnd

Function OpenProgram
  Exec '"${PYTHON}" ${START}'
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  RMDir /r "${PROGRAM}"
  SetOutPath "${PROGRAM}"
  File /r /x Licences.txt "${RUNTIME}/*"
  File "${STAGE}/chlorcast.ico" "user_path.py"
  SetOutPath "${PROGRAM}\Lib\site-packages"
  File /r "${STAGE}/program/*"
  SetOutPath "$INSTDIR\bin"
  File "${STAGE}/chlorcast.exe"
  SetOutPath "$INSTDIR"
  File "${RUNTIME}/Licences.txt"
  WriteUninstaller "$INSTDIR\Uninstall.exe"

  ; This is the folder that the shortcut starts in.
  SetOutPath "$PROFILE"
  CreateShortcut "${SHORTCUT}" "${PYTHON}" "${START}" "${ICON}" 0 SW_SHOWNORMAL "" \
    "Predict the chloride resistance of concrete"
  Call IdentifyShortcut
  !insertmacro Associate ".chlorcast" "Chlorcast.Project" "Chlorcast project"
  !insertmacro Associate ".chlormodel" "Chlorcast.Model" "Chlorcast model"
  ${RefreshShellIcons}
  !insertmacro ChangePath add

  SectionGetSize 0 $0
  WriteRegStr HKCU "${APPS_ENTRY}" "DisplayName" "Chlorcast"
  WriteRegStr HKCU "${APPS_ENTRY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${APPS_ENTRY}" "DisplayIcon" "${ICON}"
  WriteRegStr HKCU "${APPS_ENTRY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${APPS_ENTRY}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${APPS_ENTRY}" "QuietUninstallString" '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${APPS_ENTRY}" "EstimatedSize" $0
  WriteRegDWORD HKCU "${APPS_ENTRY}" "NoModify" 1
  WriteRegDWORD HKCU "${APPS_ENTRY}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  !insertmacro ChangePath remove
  !insertmacro Dissociate ".chlorcast" "Chlorcast.Project"
  !insertmacro Dissociate ".chlormodel" "Chlorcast.Model"
  ${RefreshShellIcons}
  Delete "${SHORTCUT}"
  RMDir /r "${PROGRAM}"
  Delete "$INSTDIR\bin\chlorcast.exe"
  Delete "$INSTDIR\Licences.txt"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR\bin"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${APPS_ENTRY}"
SectionEnd
